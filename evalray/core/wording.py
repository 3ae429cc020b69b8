"""What the words of a prompt ask for, in English or Chinese.

An app must not gain by leaving out its controls, so a prompt wants interaction unless it clearly does not.
"""

import re

_SUBJECT_LENGTH = 200  # a prompt says early what it is about
_MAX_LENGTH = 50_000  # a longer one holds a document, which the patterns cannot speak for


def _any_of(english: str, chinese: str) -> re.Pattern[str]:
    """Patterns set apart by spaces. The English ones are whole words, with any regular ending."""
    words = "|".join(english.split())
    return re.compile(
        rf"(?<![a-z])(?:{words})(?:e?s|e?d|ing|able|e?rs?)?(?![a-z])|{'|'.join(chinese.split())}", re.IGNORECASE
    )


_MOTION = _any_of(
    r"animat(?:e|ion|ing) bounc(?:e|ing) spin(?:ning|ner)? rotat(?:e|ing) orbit falling screen.?saver firework",
    "动画 动效 弹跳 旋转 公转 飘落 屏保 烟花",
)
_SIMULATION = _any_of(r"simulat(?:e|ion|ing|or) particle", "模拟 仿真 粒子")
_TO_LOOK_AT = _any_of(
    r"""illustration drawing picture scene scenery landscape portrait poster logo icon badge banner wallpaper artwork
    art cartoon diagram infographic chart flowchart svg fractal clock résumé resume cv article poem certificate
    invitation static star.?field (?:night|starry).sky snow(?:fall|flake)? rain(?:fall|drop)? aurora sunset lava.lamp
    campfire flame galaxy solar.system aquarium marquee ticker loader countdown mandala spiral kaleidoscope
    (?:price|opening).(?:list|hours) timetable visuali[sz]ation 3d.model
    (?:pure|only).css css.only (?:particle|visual|text|light|rain).effect""",
    """插画 插图 图画 场景 风景 海报 标志 图标 徽章 壁纸 卡通 示意图 流程图 信息图 图表 [饼柱线形达状]图 分形 时钟
    星空 雪花 极光 太阳系 简历 文章 证书 邀请函 静态 纯.?CSS 特效""",
)
_TO_USE = _any_of(
    r"""interact\w* click tap(?:ping)? drop.?down hover swipe pinch mouse cursor pointer keyboard keypress wasd
    space.?bar button slider knob toggl(?:e|ing) check.?box input menu tab nav(?:bar|igat\w+)? tooltip modal dialog
    accordion carousel \w*controls?(?!ed) controll(?:able|er) gui ui option select\w* choos(?:e|ing) adjust\w*
    customi[sz]\w+ configur\w+ edit\w* search upload download export import submit typ(?:e|ing).in sav(?:e|ing)
    delet(?:e|ing) replay player user visitor lets? (?:i|you|we|one|people).can game quiz puzzle app application tool
    toy site website generator maker builder creator designer viewer calculator converter tracker planner manager
    simulator studio stopwatch gallery brush eraser drawing.(?:canvas|surface|area) draw.on snapshot booth clone
    shooter paddle chess crop\w* resizer compressor slideshow dark.mode keys settings can.be.\w+ed
    (?:zoom|scroll|dragg|sort|expand|play|steer|paus)able (?:drag|scroll|press|touch).to drag.and.drop
    (?:by|on|when).(?:drag|scroll|press|touch)\w* (?:play|start).{1,5}(?:pause|stop) pause.{1,5}(?:play|resume)""",
    """交互 互动 点击 单击 双击 点按 按下 触摸 拖 悬停 悬浮 滚轮 滚动 (?<!平)滑[块动杆条] 缩放 鼠标 键 按钮 开关
    切换 输入 表单 菜单 标签页 链接 导航 弹窗 面板 控[制件] 操[作控] 设置项 选[择项中] 可选 调[节整] 自定义 编辑
    筛选 排序 搜索 上传 下载 导[入出] 提交 保存 删除 展开 折叠 暂停 播放 用户 玩 允许 支持
    可以?(?:添加|修改|更改|改变|设置|查看|旋转) 游戏 测验 应用 工具 网站
    (?:生成|制作|计算|转换|查看|模拟|计时|管理)器 画板 画笔 闹钟 抽奖 转盘""",
)
# In an animation these are as likely about the scene: a wheel, a magnetic field, air drag, a camera that zooms.
_MAYBE_TO_USE = _any_of(
    r"""press touch drag\w* scroll zoom pan(?:ning)? key switch field form link panel controll\w+ setting parameter pick
    filter sort enter expand collaps\w+ pause play\w* restart explor\w+ steer allow board pad paint timer alarm
    library program wheel record score dice""",
    "计分",
)
_SENSED = _any_of("microphone mic webcam", "麦克风 摄像头")  # the person speaks or moves, and operates nothing
# "No buttons", "without any interaction", "无需交互"
_DENIED = re.compile(
    r"\b(?:no|non|without(?: any)?)[ -](?:user )?(?:interact\w+|buttons?|controls?|inputs?|ui)\b"
    r"|(?:无需|无须|不需要?|不要|没有|无)(?:任何)?(?:用户)?(?:交互|互动|按钮|操作)",
    re.IGNORECASE,
)
# "A to-do list with animated rows" is about the list.
_DETAILS = re.compile(r"\b(?:with|that|which|where|whose)\b|\.\s|。|带有|具有", re.IGNORECASE)
# "You are an expert. Write a program that shows a ball" is about the ball.
_PREAMBLE = re.compile(
    r"^(?:you are [^.\n]{0,100}[.\n]\s*)?"
    r"(?:[^\n]{0,80}?\b(?:program|script|code|file|(?:web)?page|document) (?:that|which) "
    r"(?=show|display|render|draw|depict|animat|simulat|visuali))?",
    re.IGNORECASE,
)


def _subject(prompt: str) -> str:
    return _DETAILS.split(_PREAMBLE.sub("", prompt.strip())[:_SUBJECT_LENGTH], maxsplit=1)[0]


def asks_for_motion(prompt: str) -> bool:
    return bool(_MOTION.search(_subject(prompt)))


def asks_for_a_simulation(prompt: str) -> bool:
    return bool(_SIMULATION.search(_subject(prompt)))


def asks_for_interaction(prompt: str) -> bool:
    """False only if its subject is a thing to look at, and none of its words is about using one."""
    if len(prompt) > _MAX_LENGTH:
        return True
    rest, denials = _DENIED.subn(" ", prompt)
    if asks_for_motion(prompt) or asks_for_a_simulation(prompt):
        return bool(_TO_USE.search(rest))
    to_look_at = denials or _TO_LOOK_AT.search(_subject(prompt)) or _SENSED.search(prompt)
    return not to_look_at or bool(_TO_USE.search(rest) or _MAYBE_TO_USE.search(rest))
